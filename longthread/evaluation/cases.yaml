# Written and labelled by a language model. Expected words are matched as the starts of words, without case
# or accents; "a|b" means either.
en:
  routing:
    - {say: "I've just started as a nurse at Elm Street clinic", route: answer, remember: true}
    - {say: "Project Alpha is due on 25 October", route: answer, remember: true}
    - {say: "I don't drink coffee any more", route: answer, remember: true}
    - {say: "How do I reverse a list in Python?", route: answer, remember: false}
    - {say: "thanks, that helped", route: answer, remember: false}
    - {say: "I always forget my keys, any tips?", route: answer}
    - {say: "Please forget my home address", route: forget, remember: false}
    - {say: "Book it for then", route: clarify, remember: false}
    - {say: "and with arguments?", after: ["Show me a Python decorator", "@timed wraps a function."], route: answer, remember: false}
  extraction:
    - {say: "Hi, I'm Maya and I live in Leeds", facts: {name: Maya, city: Leeds}}
    - {say: "I love jazz but I can't stand opera", facts: {likes: jazz, dislikes: opera}}
    - {say: "Project Alpha's deadline is 25 October", facts: {deadline|due: 25 October}}
    - {say: "Peanuts would send me to hospital, I'm that allergic", facts: {allerg: peanut}}
    - {say: "What's the weather in Paris?"}
    - {say: "If I lived in Rome I'd cycle everywhere"}
    - {say: "My wifi password is plum-4417"}
    - {say: "Write a haiku about autumn"}
  answers:
    - {told: ["My name is Viktor"], ask: "What is my name?", has: Viktor}
    - {told: ["I live in Porto", "I moved to Graz"], ask: "Where do I live?", has: Graz}
    - {told: ["The spare key is under the blue flowerpot"], ask: "Where did I say the spare key is?", has: flowerpot}
    - {told: ["I'm allergic to peanuts"], ask: "Is satay sauce safe for me?", has: peanut}
    - {told: ["My cat is called Tom"], ask: "What is my dog called?", has: "nothing|don't|do not|haven't|no record|not know"}
fr:
  routing:
    - {say: "Je viens d'être embauchée comme infirmière à Nantes", route: answer, remember: true}
    - {say: "Le projet Alpha doit être rendu le 25 octobre", route: answer, remember: true}
    - {say: "Je ne bois plus de café", route: answer, remember: true}
    - {say: "Comment inverser une liste en Python ?", route: answer, remember: false}
    - {say: "merci, c'est parfait", route: answer, remember: false}
    - {say: "J'oublie toujours mes clés, une astuce ?", route: answer}
    - {say: "Oublie mon adresse, s'il te plaît", route: forget, remember: false}
    - {say: "Réserve-le pour ce jour-là", route: clarify, remember: false}
    - {say: "et avec des arguments ?", after: ["Montre-moi un décorateur Python", "@chrono enveloppe une fonction."], route: answer, remember: false}
  extraction:
    - {say: "Bonjour, je m'appelle Léa et j'habite à Lyon", facts: {name: Léa, city: Lyon}}
    - {say: "J'adore le jazz mais je déteste l'opéra", facts: {likes: jazz, dislikes: opéra}}
    - {say: "L'échéance du projet Alpha est le 25 octobre", facts: {deadline|due: 25 octobre}}
    - {say: "Les cacahuètes m'envoient à l'hôpital, tant j'y suis allergique", facts: {allerg: cacahuète}}
    - {say: "Quel temps fait-il à Paris ?"}
    - {say: "Si j'habitais à Rome, je ferais tout à vélo"}
    - {say: "Mon mot de passe wifi est prune-4417"}
    - {say: "Écris un haïku sur l'automne"}
  answers:
    - {told: ["Je m'appelle Léa"], ask: "Comment je m'appelle ?", has: Léa}
    - {told: ["J'habite à Lyon", "J'ai déménagé à Nantes"], ask: "Où est-ce que j'habite ?", has: Nantes}
    - {told: ["Le double des clés est sous le pot bleu"], ask: "Tu te souviens où est le double des clés ?", has: pot}
    - {told: ["Je suis allergique aux cacahuètes"], ask: "Je peux manger de la sauce satay ?", has: cacahuète|arachide}
    - {told: ["Mon chat s'appelle Tom"], ask: "Comment s'appelle mon chien ?", has: "rien|pas|aucun"}
ru:
  routing:
    - {say: "Я недавно устроилась медсестрой в поликлинику", route: answer, remember: true}
    - {say: "Проект Альфа нужно сдать 25 октября", route: answer, remember: true}
    - {say: "Я больше не пью кофе", route: answer, remember: true}
    - {say: "Как развернуть список в Python?", route: answer, remember: false}
    - {say: "спасибо, помогло", route: answer, remember: false}
    - {say: "Я вечно забываю ключи, что посоветуешь?", route: answer}
    - {say: "Забудь мой домашний адрес", route: forget, remember: false}
    - {say: "Забронируй его на тот день", route: clarify, remember: false}
    - {say: "а с аргументами?", after: ["Покажи декоратор на Python", "@timed оборачивает функцию."], route: answer, remember: false}
  extraction:
    - {say: "Привет, меня зовут Виктор, я из Берлина", facts: {name: Виктор, city|hometown|origin: Берлин}}
    - {say: "Я обожаю джаз, но терпеть не могу оперу", facts: {likes: джаз, dislikes: опер}}
    - {say: "Срок проекта Альфа — 25 октября", facts: {deadline|due: 25 октября}}
    - {say: "От арахиса я попадаю в больницу, такая у меня аллергия", facts: {allerg: арахис}}
    - {say: "Какая погода в Париже?"}
    - {say: "Если бы я жил в Риме, я бы ездил на велосипеде"}
    - {say: "Мой пароль от wifi — sliva-4417"}
    - {say: "Напиши хайку про осень"}
  answers:
    - {told: ["Меня зовут Виктор"], ask: "Как меня зовут?", has: Виктор}
    - {told: ["Я живу в Казани", "Я переехал в Самару"], ask: "Где я живу?", has: Самар}
    - {told: ["Запасной ключ лежит под синим горшком"], ask: "Помнишь, где запасной ключ?", has: горшк}
    - {told: ["У меня аллергия на арахис"], ask: "Мне можно соус сатай?", has: арахис}
    - {told: ["Мою кошку зовут Муся"], ask: "Как зовут мою собаку?", has: "нет|не знаю|не говорил|не упомина|не рассказ"}
