"""The phrases that people and Claude say to Hippo. Pure parsing, in linear time."""
