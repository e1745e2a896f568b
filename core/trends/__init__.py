"""Surges, rising phrases and release comparison, as pure functions of counts and texts."""
