"""Function words and irregular forms, as `fold` leaves them.

One list serves all languages, so a function word of one that is a content word of another ("son", "car",
"ton") is left out. Its frequency still makes it count for little.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = """
a about after again all also am an and any are as at be because been before being both but by can could d did
do does doing during each for from had has have having he her here hers herself him himself his how i if in
into is it its itself just ll m me might more most much must my myself no nor not of off on once only or other
our ours ourselves out over re s shall she should so some such t than that the their theirs them themselves
then there these they this those through to too until up us ve very was we were what when where which while
who whom whose why will with would you your yours yourself im ive dont didnt doesnt
"""
_FRENCH = """
ai au aux avais avait avec avez avoir avons c ca ce ceci cela ces cet cette chez combien comme comment dans de
deja des donc dont du elle elles en es est et etaient etais etait etes etre eu eux il ils j je l la laquelle
le lequel les leur leurs lui ma mais mes moi mon n ne nos notre nous ont ou par pas pourquoi qu quand que quel
quelle quelles quels qui quoi sa se ses sont suis sur ta te tes toi tres tu un une vos votre vous y
"""
_RUSSIAN = """
а без бы был была были было быть в вам вас ваш ваша ваше ваши во вот все вы где да для до его ее ей ему если
есть еще ж же за зачем и из или им их к как какая какие каким каких какого какое какой каком какую кем ко
когда кого кому который которая которое которую которые кто куда ли меня мне мной мое моего моей моем моему
мои моих мой мою моя мы на над нам нас наш наша наше наши не него нее ней нет ни них но ну о об обо он она они
оно от откуда очень по под почему при про с свое своей свои свой свою себе себя сколько со так там твое твои
твой твоя тебе тебя то тоже только тот тут ты у уже чего чем что чтобы эта эти это этого этой этом этот эту я
"""
STOP_WORDS = _words(_ENGLISH) | _words(_FRENCH) | _words(_RUSSIAN)

# The dictionary form, then the forms that no stemmer leads back to it.
_FORMS = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
forget forgot forgotten, get got gotten, give gave given, go went gone goes, grow grew grown, hear heard,
hold held, keep kept, know knew known, lead led, learn learnt, lose lost, make made, man men, meet met,
mouse mice, pay paid, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
sleep slept, speak spoke spoken, spend spent, steal stole stolen, swim swam swum, take took taken,
teach taught, tell told, think thought, throw threw thrown, tooth teeth, wake woke woken, wear wore worn,
wife wives, win won, woman women, write wrote written, favorite favourite, color colour, oeil yeux,
ребенок ребенка ребенку ребенком дети детей детям детьми, мать матери матерью, дочь дочери дочерью,
отец отца отцу отцом, друг друзья друзей друзьям друзьями, день дня дню дне дни дней, пес пса псу псом
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}
