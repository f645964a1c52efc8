package clicks

import "waypost/shared/click/classify"

// Classifier is what the shipper and the rules of links share.
type Classifier = classify.Classifier

// NewClassifier is classify.New.
func NewClassifier(geoIPFile string) (*Classifier, error) { return classify.New(geoIPFile) }
