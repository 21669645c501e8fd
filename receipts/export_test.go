package receipts

const Withheld, Locations = withheld, locations
