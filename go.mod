module github.com/howdah-mr/howdah

go 1.26
