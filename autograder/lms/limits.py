"""How much one submission may hold. Junk, such as a virtual environment, is never read."""

from dataclasses import dataclass

from autograder.lms.records import Refused

MB = 1_000_000

FILES = 20_000
FOLDER_DEPTH = 32
PATH_LENGTH = 1_000
ARCHIVE_DEPTH = 5
ARCHIVE_ENTRIES = 200_000
UNPACKED_BYTES = 500 * MB
READ_BYTES = 250 * MB
DATA_FILE_BYTES = 10 * MB


@dataclass
class Allowance:
    """What is left of one limit."""

    left: int
    complaint: str

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise Refused(self.complaint)


class ReadBudget:
    """The allowances that all the folders and archives of one submission share."""

    def __init__(self) -> None:
        self.files = Allowance(FILES, f"There are more than {FILES:,} files and folders.")
        self.code = Allowance(READ_BYTES, f"The code is larger than {READ_BYTES // MB} MB.")
        self.entries = Allowance(
            ARCHIVE_ENTRIES, f"The archives hold more than {ARCHIVE_ENTRIES:,} entries."
        )
        self.unpacked = Allowance(
            UNPACKED_BYTES, f"The archives unpack to more than {UNPACKED_BYTES // MB} MB."
        )
