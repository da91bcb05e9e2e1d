"""What must never be missed stays in the profile, whatever is said later."""

import pytest

from tests.integration.personal.talk import tell


def profile(rig):
    return rig.client.retrieve("w", "Order me a pad thai", user="ann").profile.text


def test_much_talk_of_one_ailment_crowds_out_no_other(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    grave = ["Peanuts could kill me.", "Kiwi makes my throat close.", "I have a pacemaker."]
    tell(rig, *grave)
    chatter = (
        "My allergies are bad, level {}.",
        "My pollen allergy is at {}.",
        "My asthma is at {}.",
    )

    tell(rig, *(text.format(level) for level in range(25) for text in chatter))

    assert [said for said in [*grave, "asthma is at 24"] if said not in profile(rig)] == []


@pytest.mark.parametrize("where", ["Slack", "Marketing", "Fridays", "the Payments team"])
def test_a_move_that_is_no_change_of_address_leaves_home_alone(make_rig, where):
    rig = make_rig()
    tell(rig, "I live in Ghent.", f"We moved to {where}.")

    assert "Ghent" in profile(rig) and where not in profile(rig)
