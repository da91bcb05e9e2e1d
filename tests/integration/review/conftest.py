import pytest


@pytest.fixture
def reviewed(make_rig):
    """Makes a rig whose workspace has review on."""

    def make(**settings):
        rig = make_rig(**settings)
        rig.client.edit_workspace("w", review=True)
        rig.waiting = lambda: rig.client.list_proposals("w").items

        def decide(decision, *proposals, **fields):
            asked = [
                {"id": its.id, "version": its.version, "decision": decision, **fields}
                for its in proposals or rig.waiting()
            ]
            return rig.client.decide_proposals("w", asked)

        rig.decide = decide
        return rig

    return make
