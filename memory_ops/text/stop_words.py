"""Words that say nothing about a text's subject."""

_ENGLISH = """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by ca can cannot could did do does doing down during each either else
    few for from further had has have having he hello her here hers herself hey hi him himself his
    how however i if in into is it its itself just me might more most much must my myself neither no
    nor not now of off oh ok okay on once only onto or other our ours ourselves out over own please
    really same shall she should so some such than thank thanks that the their theirs them
    themselves then there these they this those through to too under until up upon us very was we
    were what when where whether which while who whom whose why will with wo would yeah yes yet you
    your yours yourself yourselves
"""

STOP_WORDS = frozenset(_ENGLISH.split())
STOP_CHARACTERS = frozenset(
    "的地得了着过是在有和与及或也都就还又很太不没我你您他她它们这那哪个些什么怎吗呢吧啊呀哦嗯请把被给对从到为而但一"
    "のはがをにへとでもかなたてしすまるいんだ"
    "은는이가을를의에도"
)
"""Dropped as single characters. Beside another character they may be half of a word."""

# Words that turn up in requests on any subject. They still count for something: any of them can
# be the subject.
EVERYDAY_WORDS = """
    able actually add already always another answer anything ask assist available back bad best
    better big call change check come current day detail difference easy even ever every everything
    example explain find first fine follow get give go going good got great help hope idea
    information issue keep kind know last let like list little long look lot made make many maybe
    mean need never new next number old one part people possible problem provide put question
    request result right said say see seem set show something sorry start still sure take tell thing
    think three time today try two use user want way well work write year
"""
EVERYDAY_PAIRS = """
    帮我 帮忙 一下 一份 一次 一点 一直 一定 一起 如何 怎样 可以 可能 应该 需要 想要 我想 知道
    告诉 请问 你好 您好 谢谢 问题 时候 现在 今天 明天 昨天 已经 进行 使用 用户 因为 所以 如果
    然后 非常 觉得 东西 事情 么办 么样 么做 能不 不能 不要 给出 是否 多少 哪里 关于 通过 分析
    方法 情况 相关
"""
