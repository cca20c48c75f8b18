"""Towns between which residents travel, through a directory that knows each town by its node key."""
