package room

import "waypost/shared/poll"

// LeaderboardSize is how many players the API lists.
const LeaderboardSize = 100

// Event is what anyone with the code may know of a room at one moment. It is the data of the API's event stream.
type Event struct {
	ID            string `json:"id"`
	Title         string `json:"title"`
	QuestionCount int    `json:"question_count"`
	Controls
	// PollID and Question are the current question's, and are left out if there is none.
	PollID   string        `json:"poll_id,omitempty"`
	Question *poll.Summary `json:"question,omitempty"`
	// Results are left out while they are hidden, and Leaderboard unless they are those of a quiz that has ended.
	Results     *poll.Results `json:"results,omitempty"`
	Leaderboard []poll.Score  `json:"leaderboard,omitzero"`
	// AlwaysOpen lists the other polls that take questions from the audience.
	AlwaysOpen []OpenPoll `json:"always_open,omitempty"`
	Present    int        `json:"present"`
	Answered   int64      `json:"answered"`
}

// OpenPoll names a poll that stays open while another question is the current one.
type OpenPoll struct {
	PollID string `json:"poll_id"`
	Title  string `json:"title"`
}

// Leaderboard is the best players of a room's quizzes that have ended.
type Leaderboard struct {
	Players int          `json:"players"`
	Scores  []poll.Score `json:"leaderboard"`
}
