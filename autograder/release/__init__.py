"""Turn an assignment into what students and grading services are given."""
