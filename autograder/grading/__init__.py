"""Mark with all that staff have, on this machine's cores or on a cluster."""
