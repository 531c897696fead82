from tests.gradebook.conftest import fresh, primed, term

__all__ = ["fresh", "primed", "term"]
