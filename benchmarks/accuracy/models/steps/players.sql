select * from players
