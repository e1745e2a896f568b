"""Reviews, their labels, and the formats in which they travel and are stored."""
