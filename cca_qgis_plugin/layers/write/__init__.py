"""From frames to layers and files, all of a run or none."""
