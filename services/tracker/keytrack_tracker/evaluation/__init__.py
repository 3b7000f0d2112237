"""What a track of a given quality costs, in key frames and in dollars (section 6 of the paper)."""
