"""Word lists. All are English only, but for the plain negations of some other languages."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(";")]


FILLERS = _words("a an the is are was were be been being am do does did has have had that which it its their please")
PREPOSITIONS = _words("in on at of for to by with from into onto along across through via as per about within")
CONJUNCTIONS = _words("and or &")
MISTYPED = {
    slip: word
    for word, *slips in _groups("the teh hte; and adn nad; that taht thta; with wiht wtih; which whcih; not nto")
    for slip in slips
}
"""Small words are not compared, so their typos would otherwise count as new words."""
SUBORDINATORS = _words("if when because since unless after before until once while although")

STOP_WORDS = (
    FILLERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | SUBORDINATORS
    | _words(
        """all also among any another around between both but can could each either else even every few he her his how
        however i just less many may me might more most much must my no nor not off only other others our out over own
        rather same shall she should so some still such than them then there thereby therefore these they this those
        though thus too toward towards under up upon us very we well what where whether who whom whose why will without
        would yet you your"""
    )
)

NEGATIONS = _words(
    """not no never none nor neither nobody nothing nowhere without cannot non hardly barely scarcely rarely seldom
    except untrue dont doesnt didnt isnt arent wasnt werent cant wont shouldnt
    nicht kein keine keinen keiner nie niemals ohne pas jamais sans aucun aucune nunca sin ningún ninguna não sem mai
    senza niet geen nooit inte ikke ej ei nem değil không tidak bukan не нет ни без никогда ні δεν μην לא אין
    لا لم لن ليس غير नहीं मत 안 못 不 没 沒 未 无 無 非 别 勿 莫 否 禁"""
)
REVERSING_VERBS = _words(
    """abandon abolish against avoid ban cancel cease discontinue end fail forbid halt lack lift oppose outlaw
    overturn prevent prohibit refuse reject repeal revoke scrap skip stop"""
)
UNIVERSALS = _words("all always every everyone")
NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "anti", "de", "mis", "a")
OPPOSED_PREFIXES = _groups(
    "micro macro; hyper hypo; inter intra; in ex; im ex; pre post; over under; endo exo; up down"
)

_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(f"{_CARDINALS} seventeen eighteen nineteen".split())},
    **{
        word: f"{value}0"
        for value, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
    },
    **{word: word for word in _words("hundred thousand million billion trillion dozen half twice double triple")},
}
SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

UNITS = {
    word: group[0]
    for group in _groups(
        """% percent pct; $ dollar dollars usd; € euro euros eur; £ gbp; pound pounds lb lbs; ¥ yen; cent cents;
        ms millisecond milliseconds; sec second seconds secs; min minute minutes mins; hour hours hr hrs hourly;
        day days daily; week weeks weekly; month months monthly; quarter quarters quarterly;
        year years yearly annual annually; decade decades; mm millimetre millimetres millimeter millimeters;
        cm centimetre centimetres centimeter centimeters; metre metres meter meters;
        km kilometre kilometres kilometer kilometers; mile miles; foot feet ft; inch inches; mph; kph;
        mcg microgram micrograms; mg milligram milligrams; gram grams; kg kilogram kilograms kilo kilos;
        ton tons tonne tonnes; ounce ounces oz; ml millilitre millilitres milliliter milliliters;
        litre litres liter liters; gallon gallons; bit bits; byte bytes; kb kilobyte kilobytes; mb megabyte megabytes;
        gb gigabyte gigabytes; tb terabyte terabytes; watt watts; kw kilowatt kilowatts; mw megawatt megawatts;
        gw gigawatt gigawatts; kwh; mwh; celsius; fahrenheit; acre acres; hectare hectares"""
    )
    for word in group
}

SYNONYMS = _groups(
    """raise increase boost grow expand lift extend; lower decrease reduce cut shrink lessen; hire recruit employ;
    ban prohibit forbid outlaw; stop end cease halt discontinue; allow permit let; buy purchase acquire;
    add introduce install launch create establish build start; give offer provide supply; fund finance subsidise
    subsidize; fix repair mend; remove delete drop; every each all; more additional extra; pupil student; help assist;
    use utilise utilize; cap limit; must should shall; big large; city town"""
)

# A word on one side of the bar opposes every word on the other.
_OPPOSITES = """raise increase boost grow expand extend rise more higher longer | lower decrease reduce cut shrink
    shorten fall less fewer shorter; before earlier early | after later late; above over | below under;
    maximum max most | minimum min least; on | off; in inside | out outside; up | down; to into for | from;
    for to | by; and | or; all every always | some sometimes; must required mandatory | may optional voluntary;
    allow permit enable accept | block deny disable; open | close shut; add include | remove exclude;
    buy | sell; hire | fire; import | export; upload | download; encrypt | decrypt; encode | decode; read | write;
    public | private; internal | external; fast faster quick | slow slower; true | false; first | last;
    good better improve | bad worse worsen; strengthen tighten | weaken loosen relax; employer | employee;
    male men man | female women woman; north | south; east | west; left | right; win gain | lose loss"""
OPPOSITES = [tuple(map(_words, pair.split("|"))) for pair in _OPPOSITES.split(";")]
