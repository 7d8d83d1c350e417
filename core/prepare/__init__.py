"""Photos in, better photos out."""
