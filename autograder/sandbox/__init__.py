"""Start workers that can do no harm, and prove it before any student's code runs."""
