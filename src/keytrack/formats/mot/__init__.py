"""MOTChallenge text: frame (from 1), id, left, top, width, height, consider, class, visibility."""
