import pickle

from mlwidgets.runtime.cache import Memo


def test_the_least_recently_used_go_when_the_weight_is_passed():
    memo = Memo(10, len)
    for word in ("four", "five", "four", "three"):
        assert memo.get(word, word.upper) == word.upper()
    assert [memo.peek(word) for word in ("four", "five", "three")] == ["FOUR", None, "THREE"]
    assert memo.get("too heavy", lambda: "x" * 11) == "x" * 11
    assert memo.peek("too heavy") is None


def test_it_pickles_as_empty_with_its_bound():
    memo = Memo(3, len)
    memo.get("key", lambda: "ab")
    copy = pickle.loads(pickle.dumps(memo))
    assert copy.peek("key") is None
    copy.get("key", lambda: "abcd")
    assert copy.peek("key") is None
