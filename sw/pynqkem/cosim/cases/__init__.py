"""The cases of each target. Random inputs come from the generator that is passed in."""
