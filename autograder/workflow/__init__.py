"""What the commands do: receive work, grade what is due, and publish the results."""
