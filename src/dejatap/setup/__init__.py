"""Getting ready: choosing a model, pairing a phone, alert addresses, and the doctor."""
