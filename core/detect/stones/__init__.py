"""Finding stones and joints: a network sees the joints, and what they enclose becomes polygons."""
