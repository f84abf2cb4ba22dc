"""What inference found, said as directives that are safe to paste."""
