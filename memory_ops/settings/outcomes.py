from memory_ops.settings.section import Section


class OutcomeSettings(Section):
    trials: bool = True
