"""Words that say little of a subject, and words that deny."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
CONJUNCTIONS = _words("and or &")
LINKING_WORDS = _words("is are be do does did that in on at of for to with along as more some please pleas")
"""Added to an idea, none makes it another. The list holds their stems too."""
STOP_WORDS = (
    ARTICLES
    | CONJUNCTIONS
    | LINKING_WORDS
    | _words(
        """about across after all also although am among another any around because been before being between both
        but by can could each either else even every few from had has have he her his how however i if into it its just
        less many may me might most much must my no nor not off once only onto other others our out over own per rather
        same shall she should since so still such than their them then there thereby therefore these they this those
        though through thus too toward towards under unless until up upon us very via was we well were what when where
        whether which while who whom whose why will within without would yet you your"""
    )
)

# With the plain negations of some other languages.
NEGATIONS = _words(
    """not no never none nor neither nobody nothing nowhere without cannot non hardly barely scarcely rarely seldom
    except untrue false dont doesnt didnt isnt cant
    nicht kein keine keinen keiner nie niemals ohne pas jamais sans aucun aucune nunca sin ningún ninguna não sem mai
    senza niet geen nooit inte ikke ej ei nem değil không tidak bukan не нет ни без никогда ні δεν μην לא אין
    لا لم لن ليس غير नहीं मत 안 못 不 没 沒 未 无 無 非 别 勿 莫 否 禁"""
)
REVERSING_WORDS = _words(
    """abandon abolish against avoid ban cancel cease discontinue end fail few forbid free from halt lack less lift off
    only oppose outlaw overturn prevent prohibit quit refrain refuse reject repeal revoke scrap skip stop"""
)
"""Added to a text that is otherwise the same, each may turn it round."""
REQUESTING_WORDS = _words("add allow bring build create enable fix give improve let make offer please provide i we")
"""A clause that begins with one of these asks for something by itself."""
