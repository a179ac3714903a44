"""Measures how well Refrain asks, on real apps, judged by each app's own data."""
