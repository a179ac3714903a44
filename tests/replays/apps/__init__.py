"""Apps that only this benchmark uses. The others are those of the benchmark of asking."""
