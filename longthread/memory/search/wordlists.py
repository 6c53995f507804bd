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
а без будем будет будешь буду будут бы был была были было быть в вам вами вас ваш ваша ваше ваши ведь весь во
вот все всего всей всем всех всю вся вы где да для до его ее ей ему если есть еще ж же за зачем и из или им их
к как какая какие каким какими каких какого какое какой каком какому какую кем ко когда кого кому которая
которого которое которой котором которую которые который которых кто куда ли либо между меня мне мной мое
моего моей моем моему можно мои моим моими моих мой мою моя мы на над надо нам нами нас наш наша наше нашего
нашей нашем наши нашим наших нашу не него нее ней нему нет ни нибудь ним ними них но ну нужен нужна нужно
нужны о об обо он она они оно от откуда очень перед по под после почему при про с свое своего своей своем свои
своим своих свой свою своя себе себя сколько со собой так такая такие такое такой там твое твоего твоей твои
твоих твой твою твоя тебе тебя то тобой тоже только тот тут ты у уже чего чей чем через что чтобы чья эта эти
этим этих это этого этой этом этот эту я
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
отец отца отцу отцом, друг друзья друзей друзьям друзьями, день дня дню дне дни дней, пес пса псу псом,
человек люди людей людям людьми, сын сыновья сыновей, сестра сестер, деньги денег, год лет, сон сна сне сном,
жить живу живешь живет живем живете живут жил жила жили, пить пью пьешь пьет пьем пьют пил пили, ел ела ели ем
ешь ест едим едят, спать сплю спишь спит спим спят спал спала спали, идти иду идешь идет идем идут шел шла шли
пойти пойду пошел пошла пошли, звать зовут звали, ехать едет едем едут ехал ехала ехали поехать поеду поехал
поехала поехали ездить езжу ездит ездил ездила ездили, взять беру берет брал брала брали возьму взял взяла
взяли, писать пишу пишет писал писала написать написал написала, купить куплю купил купила купили покупать
покупаю покупал покупала, любить люблю любит любим любят любил любила
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}
