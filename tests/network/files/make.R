# Writes the files beside this script, as R and its network package save them: Rscript make.R
library(network)
people <- c("Ann", "Bob Lee", "José", "007", "Eve")

friends <- network.initialize(5, directed = TRUE)
network.vertex.names(friends) <- people
add.edges(friends, c(1, 2, 2, 3, 4, 5), c(2, 1, 3, 4, 1, 1))
delete.edges(friends, 6)
friends[1, 3] <- NA
friends %v% "age" <- c(31L, 45L, NA, 28L, 52L)
friends %v% "score" <- c(0.5, NA, 1.25, -2, 3)
friends %v% "group" <- c("a", "b", NA, "a", "b")
friends %v% "member" <- c(TRUE, FALSE, TRUE, NA, FALSE)
friends %n% "distance" <- outer(1:5, 1:5)

attendance <- matrix(c(1, 0, 1, 1, 1, 0), 3, dimnames = list(people[1:3], c("ball", "fair")))
events <- network(attendance, bipartite = 3, directed = FALSE)
empty <- network.initialize(3, directed = FALSE)

adjacency <- as.matrix(friends)
ties <- data.frame(from = people[c(1, 2, 2, 3, 4)], to = people[c(2, 1, 3, 4, 1)])
nodes <- data.frame(
  name = rev(people),
  score = c(3, -2, 1.25, NA, 0.5),
  rank = factor(c("low", "high", "mid", "low", "high"), c("low", "mid", "high"), ordered = TRUE)
)
waves <- list(first = friends, second = empty)

saveRDS(friends, "friends.rds")
save(friends, events, empty, waves, adjacency, ties, nodes, file = "study.RData")
save(events, file = "events.rda", compress = "xz", version = 2)
write.csv(adjacency, "write_csv_matrix.csv")
write.csv(data.frame(adjacency), "write_csv_mangled.csv")
write.csv(unname(adjacency), "write_csv_unnamed.csv")
write.table(adjacency, "write_table_matrix.txt")
write.table(ties, "write_table_ties.txt")
write.csv2(ties, "write_csv2_ties.csv")
write.csv2(nodes, "write_csv2_nodes.csv")
write.csv(attendance, "write_csv_two_mode.csv")
