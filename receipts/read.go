package receipts

// ReadReceipt returns the receipt in a file, or nil where it is missing or
// damaged. It is for display: only [Store.Receipt] ties one to a digest.
func ReadReceipt(path string) *Receipt {
	var r Receipt
	if !readJSON(path, &r) || r.SchemaVersion != Schema {
		return nil
	}
	return &r
}
