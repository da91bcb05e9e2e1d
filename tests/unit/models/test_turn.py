import time
from concurrent.futures import ThreadPoolExecutor, wait

from memory_ops.models.turn import Turn, in_turn

FOR_EVER = 3_600


def take(turn, group=None):
    with in_turn(turn, group):
        return True


def test_threads_compute_one_at_a_time():
    turn, inside, most = Turn(FOR_EVER), [], []

    def work(number):
        with in_turn(turn):
            inside.append(number)
            time.sleep(0.001)
            most.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))

    assert most == [1] * 40


def test_another_goes_on_while_one_has_given_its_turn_up():
    turn = Turn(FOR_EVER)
    with ThreadPoolExecutor() as pool, in_turn(turn), in_turn(None):
        assert pool.submit(take, turn).result()


def test_a_thread_that_is_stuck_holds_up_no_other_for_good():
    turn = Turn(0.01)
    with ThreadPoolExecutor() as pool, in_turn(turn):
        assert all(pool.map(take, [turn] * 4))


def test_a_stuck_thread_holds_up_its_own_group_until_another_group_waits():
    turn = Turn(0.01, longest_in_a_group=FOR_EVER)
    with ThreadPoolExecutor() as pool, in_turn(turn, "busy"):
        same = [pool.submit(take, turn, "busy") for _ in range(3)]
        assert not wait(same, timeout=0.2).done

        assert pool.submit(take, turn, "other").result()
