"""Live reviews from Google Play and the App Store."""
