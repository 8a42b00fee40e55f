from random import Random

import pyarrow as pa
import pytest

from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbering import ABSENT, Numbering


def spelled(speller, texts):
    return speller.spell([pa.array(texts, pa.large_string())], len(texts))


@pytest.mark.parametrize(("batch", "collide"), [(2000, False), (20, True)])
def test_a_key_keeps_its_own_code_as_the_table_grows_and_keys_get_longer(monkeypatch, batch, collide):
    if collide:
        of = Keys.of
        monkeypatch.setattr(Keys, "of", lambda words, rows: Keys(words, ~(of(words, rows).hashes * 0)))
    random, speller, numbering, by_code = Random(0), Speller(), Numbering(), []
    for longest in (1, 9, 80, 3, 80, 20):
        texts = [
            None,
            *("x" * random.randrange(longest) + str(random.randrange(batch)) for _ in range(batch)),
        ]
        codes, examples = numbering.add(spelled(speller, texts))
        by_code += [texts[row] for row in examples]
        assert [by_code[code] for code in codes] == texts
    assert len(set(by_code)) == len(by_code)
    assert list(numbering.find(spelled(speller, [*by_code, "new"]))) == [*range(len(by_code)), ABSENT]
