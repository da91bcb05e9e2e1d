"""Putting any embedder's cosines on one scale.

Unrelated texts score about 0.05 with one model and 0.75 with another, and a long or vague text is
a little like everything. So a cosine is measured against those of a few fixed, unrelated texts.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.models.vectors import Vector

# Multilingual models rate two texts as closer just for sharing a language, hence a set for each.
_PROBE_SETS = (
    (
        "When the glaze cracks in the kiln, let the next batch of pots cool more slowly.",
        "Which moons of Saturn have an ocean under the ice?",
        "My grandfather kept bees behind the old mill, and I still have his gloves.",
        "If a sail starts to flap, pull the sheet in or steer away from the wind.",
        "Could you explain how a sonnet differs from a ballad?",
        "The referee stopped the match twice because of the fog.",
        "When a compiler unrolls a loop, check that the registers don't spill.",
        "I would like to know why Sumerian scribes wrote on clay.",
        "Tighten the spokes a quarter turn at a time until the wheel runs true.",
        "The committee postponed its vote on the new fishing quotas.",
        "How do enzymes lower the energy that a reaction needs?",
        "She wears the green scarf only at weddings.",
        "Before pouring concrete in winter, make sure that the ground has thawed.",
        "Please list the conjugations of this Latin verb.",
        "A tenant may withhold rent if the landlord ignores a court order.",
        "We heard wolves across the valley on the third night.",
    ),
    (
        "釉面在窑里开裂时，下一批陶器要冷却得慢一些。",
        "土星的哪些卫星在冰层下面有海洋？",
        "我爷爷以前在旧磨坊后面养蜜蜂，他的手套我还留着。",
        "如果船帆开始抖动，就收紧帆绳或者调整航向。",
        "能解释一下律诗和绝句的区别吗？",
        "因为大雾，裁判两次中断了比赛。",
        "编译器展开循环时，要检查寄存器是否够用。",
        "我想知道苏美尔人为什么在泥板上写字。",
        "每次把辐条拧紧四分之一圈，直到车轮不再偏摆。",
        "委员会推迟了对新捕鱼配额的表决。",
        "酶是怎样降低反应所需能量的？",
        "她只在婚礼上戴那条绿围巾。",
        "冬天浇筑混凝土之前，先确认地面已经解冻。",
        "请列出这个拉丁语动词的变位。",
        "房东无视法院命令时，租客可以拒付房租。",
        "第三天夜里，我们听见山谷对面有狼叫。",
    ),
)
# Two polite requests are alike whatever they ask for. These carry the manners and no subject.
_SMALL_TALK = (
    (
        "Hello! I'd like some help with something, please.",
        "Hi, I have a problem. Can you help me with it?",
        "Yes, please go ahead. Thank you, that's all I need.",
    ),
    (
        "你好！我想请你帮个忙。",
        "您好，我遇到一个问题，能帮我看看吗？",
        "好的，请继续。谢谢，就这些。",
    ),
)
_MIN_SPREAD = 0.005


@dataclass(frozen=True)
class _Probes:
    vectors: Vector
    usual: float
    """The cosine of two unrelated texts."""
    spread: float
    """Its standard deviation, once each text's own likeness to everything is taken out."""
    manners: Vector
    """The unit direction from the probes to small talk."""
    usual_manners: float

    def likeness(self, vectors: Vector) -> Vector:
        # Row by row: BLAS gives a product of matrices to threads, which then spin on every core.
        cosines, count = np.sort((self.vectors @ vectors[..., None])[..., 0]), len(self.vectors)
        # The median, since a probe may happen to be on the subject.
        # `np.median` takes several times as long.
        return np.asarray((cosines[..., count // 2] + cosines[..., (count - 1) // 2]) / 2)

    def chattiness(self, vectors: Vector) -> Vector:
        return np.asarray(np.maximum(0, vectors @ self.manners - self.usual_manners), np.float32)


_measured: WeakKeyDictionary[Embedder, list[_Probes]] = WeakKeyDictionary()


def closeness(embedder: Embedder, query: Vector, memories: Vector) -> list[float]:
    """By how many standard deviations each row is closer to `query` than an unrelated text is."""
    if embedder not in _measured:
        languages = list(zip(_PROBE_SETS, _SMALL_TALK, strict=True))
        readable = [texts for texts in languages if embedder.understands(texts[0][0])]
        _measured[embedder] = [_measure(embedder, *texts) for texts in readable or languages]
    likeness, probes = max(
        ((float(probes.likeness(query)), probes) for probes in _measured[embedder]),
        key=lambda pair: pair[0],
    )
    expected = likeness + probes.likeness(memories) - probes.usual
    expected += probes.chattiness(query) * probes.chattiness(memories)
    return [excess / probes.spread for excess in (memories @ query - expected).tolist()]


def _measure(embedder: Embedder, texts: tuple[str, ...], small_talk: tuple[str, ...]) -> _Probes:
    vectors, chat = np.split(np.stack(embedder.embed([*texts, *small_talk])), [len(texts)])
    centre = vectors.mean(axis=0)
    manners = chat.mean(axis=0) - centre
    manners /= np.linalg.norm(manners) or 1
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, np.nan)
    likeness = np.nanmedian(cosines, axis=1)
    usual = float(np.nanmedian(cosines))
    spread = float(np.nanstd(cosines - likeness - likeness[:, None]))
    return _Probes(vectors, usual, max(spread, _MIN_SPREAD), manners, float(centre @ manners))
