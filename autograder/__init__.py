"""numgrade: a grader for Python assignments."""

# The subpackages. Each imports only those before it, and each list below adds to the one above.
HANDOUT_LAYERS = ("data", "authoring", "reading", "worker", "answers", "marking", "student")
ENGINE_LAYERS = (*HANDOUT_LAYERS, "sandbox", "course", "grading")  # these can change a result
HOST_LAYERS = (*ENGINE_LAYERS, "lms", "hosts")  # these go to Otter and Gradescope
LAYERS = (
    *HOST_LAYERS,
    *("diagnosis", "gradebook", "similarity", "reports", "workflow", "web", "audit", "release"),
    *("importing", "demo", "cli"),
)
