name: claim
description: Report damage or a theft and claim for it.
title: {en: filing a claim, fr: déclarer un sinistre, ru: заявление об ущербе}
examples:
  en:
    - I want to file a claim
    - I need to make an insurance claim
    - I'd like to report damage to my home
    - I want to report a theft
    - Can I claim for water damage?
  fr:
    - Je veux déclarer un sinistre
    - Je voudrais déclarer un dégât des eaux
    - Je dois signaler un cambriolage
  ru:
    - Хочу заявить о страховом случае
    - Мне нужно подать заявление об ущербе
    - Хочу получить страховую выплату
not_for:
  - What is an insurance claim?
  - What happened to the claim I filed?
  - I want to report an error in the app

slots:
  happened_on:
    type: date
    label: {en: date, fr: date, ru: дата}
    ask: {en: "When did it happen?", fr: "Quand est-ce arrivé ?", ru: "Когда это произошло?"}
    min: today-2y
    max: today
  account:
    label: {en: description, fr: description, ru: описание}
    ask: {en: "What happened?", fr: "Que s’est-il passé ?", ru: "Что случилось?"}
    sentences: true
  amount:
    type: number
    label: {en: amount, fr: montant, ru: сумма}
    ask:
      en: How much is the loss, in euros?
      fr: À combien s’élève le dommage, en euros ?
      ru: Какова сумма ущерба в евро?
    units: [euros, euro, eur, €, евро]
    min: 1
  has_receipts:
    type: yes_no
    label: {en: receipts, fr: factures, ru: чеки}
    ask:
      en: For a loss of over €1,000 we ask for receipts. Do you have them?
      fr: Au-delà de 1 000 €, nous demandons des factures. Les avez-vous ?
      ru: При ущербе свыше 1 000 € нужны чеки. Они у вас есть?

steps:
  - name: incident
    say: {en: Let's file your claim., fr: Déclarons votre sinistre., ru: Оформим заявление об ущербе.}
    collect: [happened_on, account, amount]
    next:
      - when: {slot: amount, above: 1000}
        then: evidence
      - then: confirmation
  - name: evidence
    collect: [has_receipts]
  - name: confirmation
    confirm:
      en: Shall I file a claim of €{amount} for {happened_on}?
      fr: Dois-je déclarer un sinistre de {amount} € survenu le {happened_on} ?
      ru: Подать заявление на {amount} € по случаю от {happened_on}?
    action: file_claim
    gives: [reference]
    done:
      en: "Your claim is {reference}. This is an example: nobody will read it."
      fr: "Votre dossier porte le numéro {reference}. Ceci est un exemple : personne ne le lira."
      ru: "Номер заявления — {reference}. Это пример: его никто не прочитает."
