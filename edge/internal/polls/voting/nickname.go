package voting

import (
	"encoding/base64"

	"github.com/valyala/fasthttp"

	"waypost/shared/poll"
)

// nicknameCookie lasts for the browser's session, and only fills the next quiz's form.
const nicknameCookie = "waypost_nickname"

// Nickname returns the nickname that this browser last played under, or "".
func Nickname(ctx *fasthttp.RequestCtx) string {
	nickname, err := base64.RawURLEncoding.AppendDecode(nil, ctx.Request.Header.Cookie(nicknameCookie))
	if err != nil {
		return ""
	}
	return string(nickname)
}

func (s *Service) rememberNickname(ctx *fasthttp.RequestCtx, ballot poll.Marks) {
	if nickname := ballot.Answer().Nickname; nickname != "" {
		ctx.Response.Header.Add(fasthttp.HeaderSetCookie, nicknameCookie+"="+base64.RawURLEncoding.EncodeToString([]byte(nickname))+"; Path=/"+s.signer.attributes)
	}
}
