"""Records random walks, and checks that their replays make the same requests."""
