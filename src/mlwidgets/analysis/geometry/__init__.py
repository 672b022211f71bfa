"""Where rows and the probe fall in a picture."""
