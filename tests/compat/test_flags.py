from pathlib import Path

from flags import offered
from programs import binary


def test_every_command_flag_and_variable_of_each_release_is_still_offered() -> None:
    records = Path(__file__).parent.glob("release-*/flags.txt")
    promised = {line for record in records for line in record.read_text().splitlines()}
    assert "croupier lobby --cluster-secret CROUPIER_CLUSTER_SECRET" in promised
    assert promised - set(offered(binary())) == set()
