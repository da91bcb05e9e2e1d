from memory_ops.memories.notes import submit_memories
from memory_ops.models.memories import MemoryBatch
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.recall.retrieve import retrieve
from memory_ops.registry import make_runner, open_engine
from memory_ops.settings import Settings

LOCKED = ("When a SQLite write fails with database is locked", "Set busy_timeout and retry.")
PUSH = ("When git push is rejected as non-fast-forward", "Run git pull --rebase, then push again.")
CANCEL = ("When cancelling a flight", "Call get_reservation_details, then cancel_reservation.")
DOCKER = ("When a Docker build runs out of space", "Remove old images with docker system prune.")
PEANUTS = ("饮食禁忌", "我对花生过敏")
REFUND = ("当用户要求退款时", "先查询订单状态，再确认支付方式。")
LESSONS = [LOCKED, PUSH, CANCEL, DOCKER, PEANUTS, REFUND]

OFF_TOPIC = [
    "How do I bake sourdough bread?",
    "What is the capital of Australia?",
    "Write a haiku about autumn leaves",
    "Explain photosynthesis to a ten year old",
    "What are the symptoms of measles?",
    "Hi! I need help knitting a scarf for my sister. Can you help me, please?",
    "hello",
    "thanks, that works",
    "volcano",
    "?!",
    "怎么做红烧肉？",
    "请帮我分析一下这首古诗的意思",
    "你好",
]


class Library:
    """An engine whose jobs run at once."""

    def __init__(self, folder, **settings):
        self.engine = open_engine(Settings(data_dir=folder, **settings))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.engine.close()

    def add(self, lessons, workspace="w", **fields):
        memories = [{"when_to_use": when, "content": text, **fields} for when, text in lessons]
        submit_memories(self.engine, workspace, MemoryBatch(memories=memories))
        runner = make_runner(self.engine)
        while runner.run_next("direct"):
            pass

    def ask(self, query=None, workspace="w", **fields):
        return retrieve(self.engine, workspace, RetrievalRequest(query=query, **fields))

    def found(self, query=None, workspace="w", **fields):
        memories = self.ask(query, workspace, **fields).memories
        return [(memory.when_to_use, memory.content) for memory in memories]
