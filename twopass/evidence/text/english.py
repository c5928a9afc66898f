"""English word lists. They stand in for the entailment model where it does not run."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
CONJUNCTIONS = _words("and or &")
SMALL_WORDS = (
    ARTICLES
    | CONJUNCTIONS
    | _words(
        """is are was were be been being am do does did has have had that which it its their please
        in on at of for to with from into onto along across through via as per about within"""
    )
)
STOP_WORDS = SMALL_WORDS | _words(
    """after all also although among any another around because before between both but by can could each either else
    even every few he her his how however i if just less many may me might more most much must my no nor not off once
    only other others our out over own rather same shall she should since so some still such than them then there
    thereby therefore these they this those though thus too toward towards under unless until up upon us very we well
    what when where whether while who whom whose why will without would yet you your"""
)

# With the plain negations of some other languages. Apostrophes are dropped before words are compared.
NEGATIONS = _words(
    """not no never none nor neither nobody nothing nowhere without cannot non hardly barely scarcely rarely seldom
    except untrue false dont doesnt didnt isnt arent wasnt werent cant wont shouldnt wouldnt couldnt hasnt havent
    nicht kein keine keinen keiner nie niemals ohne pas jamais sans aucun aucune nunca sin ningún ninguna não sem mai
    senza niet geen nooit inte ikke ej ei nem değil không tidak bukan не нет ни без никогда ні δεν μην לא אין
    لا لم لن ليس غير नहीं मत 안 못 不 没 沒 未 无 無 非 别 勿 莫 否 禁"""
)
REVERSING_WORDS = _words(
    """abandon abolish against avoid ban cancel cease discontinue end fail few forbid free halt lack lift oppose outlaw
    overturn prevent prohibit quit refrain refuse reject repeal revoke scrap skip stop"""
)
"""Added to a text that is otherwise the same, each may turn it round."""
NEGATING_PREFIXES = ("un", "non", "dis", "anti", "de", "mis")

# A word on one side of the bar opposes every word on the other.
_OPPOSITES = """raise increase boost grow expand extend rise more higher longer | lower decrease reduce cut shrink
    shorten fall less fewer shorter; before earlier early | after later late; above | below; maximum | minimum;
    inside | outside; required mandatory | optional voluntary; allow permit enable accept | block deny disable;
    open | close shut; add include | remove exclude; buy | sell; hire | fire; import | export; upload | download;
    encrypt | decrypt; encode | decode; read | write; public | private; internal | external; faster | slower;
    good better improve | bad worse worsen; strengthen tighten | weaken loosen relax; north | south; east | west;
    win gain | lose loss"""
OPPOSITES = [tuple(map(_words, pair.split("|"))) for pair in _OPPOSITES.split(";")]
