import pytest

from tests.engine.language.support import one_sale, shop


@pytest.fixture(scope="session")
def sale(tmp_path_factory):
    return one_sale(tmp_path_factory.mktemp("sale"))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop"))
