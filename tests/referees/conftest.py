from collections.abc import Iterator

import pytest

from programs import binary, serving


@pytest.fixture(scope="session")
def address(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    with serving(binary(), tmp_path_factory.mktemp("server"), CROUPIER_RATE_LIMITS="off") as address:
        yield address
