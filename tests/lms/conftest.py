import pytest

from autograder.lms import read_class
from tests.lms.downloads import write


@pytest.fixture(params=["handed in", "handed in.zip"], ids=["unpacked", "zipped"])
def download(request, tmp_path):
    """Reads `{path: bytes}` as a class, once from a folder and once from a zip."""
    return lambda files: read_class(write(tmp_path / request.param, files))
