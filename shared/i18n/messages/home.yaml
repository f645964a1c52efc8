# The home page.

"Short links and live polls":
  de: "Kurzlinks und Live-Umfragen"
  es: "Enlaces cortos y encuestas en directo"
  fr: "Liens courts et sondages en direct"
  pt: "Links curtos e enquetes ao vivo"
  ru: "Короткие ссылки и живые опросы"
  ja: "短縮リンクとライブ投票"
  zh: "短链接与实时投票"
"Shorten an address, or ask a room a question and watch the answers arrive.":
  de: "Kürzen Sie eine Adresse, oder stellen Sie dem Publikum eine Frage und sehen Sie die Antworten eintreffen."
  es: "Acorta una dirección, o haz una pregunta a la sala y mira cómo llegan las respuestas."
  fr: "Raccourcissez une adresse, ou posez une question à la salle et regardez les réponses arriver."
  pt: "Encurte um endereço, ou faça uma pergunta ao público e veja as respostas chegarem."
  ru: "Сократите адрес или задайте залу вопрос и смотрите, как приходят ответы."
  ja: "アドレスを短縮したり、会場に質問して回答が集まる様子を見たりできます。"
  zh: "缩短网址，或向现场观众提问并实时查看回答。"
"Long link":
  de: "Langer Link"
  es: "Enlace largo"
  fr: "Lien long"
  pt: "Link longo"
  ru: "Длинная ссылка"
  ja: "長いリンク"
  zh: "长链接"
"Shorten":
  de: "Kürzen"
  es: "Acortar"
  fr: "Raccourcir"
  pt: "Encurtar"
  ru: "Сократить"
  ja: "短縮"
  zh: "缩短"
"Alias and expiry":
  de: "Alias und Ablauf"
  es: "Alias y caducidad"
  fr: "Alias et expiration"
  pt: "Apelido e validade"
  ru: "Псевдоним и срок действия"
  ja: "エイリアスと有効期限"
  zh: "别名和有效期"
"Alias":
  de: "Alias"
  es: "Alias"
  fr: "Alias"
  pt: "Apelido"
  ru: "Псевдоним"
  ja: "エイリアス"
  zh: "别名"
"Leave empty for a random one.":
  de: "Leer lassen für einen zufälligen."
  es: "Déjalo vacío para obtener uno aleatorio."
  fr: "Laissez vide pour un alias aléatoire."
  pt: "Deixe em branco para gerar um aleatório."
  ru: "Оставьте пустым, чтобы получить случайный."
  ja: "空欄の場合はランダムに決まります。"
  zh: "留空则随机生成。"
"Expires after":
  de: "Gültigkeit"
  es: "Caduca tras"
  fr: "Expire après"
  pt: "Expira após"
  ru: "Срок действия"
  ja: "有効期間"
  zh: "有效期"
"Never":
  de: "Unbegrenzt"
  es: "Nunca"
  fr: "Jamais"
  pt: "Nunca"
  ru: "Бессрочно"
  ja: "無期限"
  zh: "永久"
"%d year":
  de: {one: "%d Jahr", other: "%d Jahre"}
  es: {one: "%d año", other: "%d años"}
  fr: {one: "%d an", other: "%d ans"}
  pt: {one: "%d ano", other: "%d anos"}
  ru: {one: "%d год", few: "%d года", many: "%d лет"}
  ja: "%d 年"
  zh: "%d 年"
"%d day":
  de: {one: "%d Tag", other: "%d Tage"}
  es: {one: "%d día", other: "%d días"}
  fr: {one: "%d jour", other: "%d jours"}
  pt: {one: "%d dia", other: "%d dias"}
  ru: {one: "%d день", few: "%d дня", many: "%d дней"}
  ja: "%d 日"
  zh: "%d 天"
"%d hour":
  de: {one: "%d Stunde", other: "%d Stunden"}
  es: {one: "%d hora", other: "%d horas"}
  fr: {one: "%d heure", other: "%d heures"}
  pt: {one: "%d hora", other: "%d horas"}
  ru: {one: "%d час", few: "%d часа", many: "%d часов"}
  ja: "%d 時間"
  zh: "%d 小时"
"%d minute":
  de: {one: "%d Minute", other: "%d Minuten"}
  es: {one: "%d minuto", other: "%d minutos"}
  fr: {one: "%d minute", other: "%d minutes"}
  pt: {one: "%d minuto", other: "%d minutos"}
  ru: {one: "%d минута", few: "%d минуты", many: "%d минут"}
  ja: "%d 分"
  zh: "%d 分钟"
"Shorten a link":
  de: "Einen Link kürzen"
  es: "Acortar un enlace"
  fr: "Raccourcir un lien"
  pt: "Encurtar um link"
  ru: "Сократить ссылку"
  ja: "リンクを短縮する"
  zh: "缩短链接"
"On this server, short links need an account.":
  de: "Auf diesem Server brauchen Sie für Kurzlinks ein Konto."
  es: "En este servidor, los enlaces cortos requieren una cuenta."
  fr: "Sur ce serveur, les liens courts nécessitent un compte."
  pt: "Neste servidor, links curtos exigem uma conta."
  ru: "На этом сервере для коротких ссылок нужна учётная запись."
  ja: "このサーバーでは、短縮リンクの作成にアカウントが必要です。"
  zh: "在此服务器上创建短链接需要账号。"
"Start a poll":
  de: "Eine Umfrage starten"
  es: "Iniciar una encuesta"
  fr: "Lancer un sondage"
  pt: "Iniciar uma enquete"
  ru: "Начать опрос"
  ja: "投票を始める"
  zh: "发起投票"
"Single, multiple or ranked choice, with live results and a QR code.":
  de: "Einfachauswahl, Mehrfachauswahl oder Rangfolge, mit Live-Ergebnissen und QR-Code."
  es: "Opción única, múltiple o por orden de preferencia, con resultados en directo y código QR."
  fr: "Choix unique, multiple ou classement, avec résultats en direct et code QR."
  pt: "Escolha única, múltipla ou por ordem de preferência, com resultados ao vivo e código QR."
  ru: "Один вариант, несколько или ранжирование, с живыми результатами и QR-кодом."
  ja: "単一選択・複数選択・順位付けに対応。結果はリアルタイムで表示され、QR コードも付きます。"
  zh: "单选、多选或排序，提供实时结果和二维码。"
"Create a poll":
  de: "Umfrage erstellen"
  es: "Crear una encuesta"
  fr: "Créer un sondage"
  pt: "Criar uma enquete"
  ru: "Создать опрос"
  ja: "投票を作成"
  zh: "创建投票"
