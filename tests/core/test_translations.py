"""Every text has a sound translation in each language. `make messages` lists what is left."""

import pytest
import translations

from decaymap.core.legend.legend import OWN_NAMES
from decaymap.core.legend.roles import Role
from decaymap.core.legend.vocabulary import term_id


@pytest.mark.parametrize("code", translations.CODES)
def test_no_translation_is_missing_stale_or_faulty(code):
    assert translations.faults(translations.read_catalogue(code)) == {}


@pytest.mark.parametrize("code", translations.CODES)
def test_a_class_of_the_plugins_is_understood_by_the_name_that_it_is_shown_under(code):
    catalogue = translations.read_catalogue(code)
    terms = [name for name in OWN_NAMES.values() if term_id(name)]
    assert [term_id(catalogue[name]) for name in terms] == [term_id(name) for name in terms]


def test_no_two_roles_share_a_label():
    labels = [label for role in Role for label in set(role.all_labels)]
    assert len(labels) == len(set(labels))
