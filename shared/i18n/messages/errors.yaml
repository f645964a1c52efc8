# Error pages, and the errors that any request can meet.

"Error %d":
  de: "Fehler %d"
  es: "Error %d"
  fr: "Erreur %d"
  pt: "Erro %d"
  ru: "Ошибка %d"
  ja: "エラー %d"
  zh: "错误 %d"
"Too many requests. Try again in %d second.":
  de: {one: "Zu viele Anfragen. Versuchen Sie es in %d Sekunde erneut.", other: "Zu viele Anfragen. Versuchen Sie es in %d Sekunden erneut."}
  es: {one: "Demasiadas solicitudes. Inténtalo de nuevo en %d segundo.", other: "Demasiadas solicitudes. Inténtalo de nuevo en %d segundos."}
  fr: {one: "Trop de requêtes. Réessayez dans %d seconde.", other: "Trop de requêtes. Réessayez dans %d secondes."}
  pt: {one: "Muitas solicitações. Tente novamente em %d segundo.", other: "Muitas solicitações. Tente novamente em %d segundos."}
  ru: {one: "Слишком много запросов. Повторите через %d секунду.", few: "Слишком много запросов. Повторите через %d секунды.", many: "Слишком много запросов. Повторите через %d секунд."}
  ja: "リクエストが多すぎます。%d 秒後にもう一度お試しください。"
  zh: "请求过多，请在 %d 秒后重试。"
