"""Results for a terminal, a browser or a program. Import the module of the format that you need."""
