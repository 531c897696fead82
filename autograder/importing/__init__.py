"""Turn an Otter Assign or nbgrader source notebook into an assignment of a course."""
