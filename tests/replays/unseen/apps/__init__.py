"""How the unseen apps are installed, served and read."""
